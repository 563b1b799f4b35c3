image: krm-functions/generate-folders
description: Generates Config Connector's Folders from a ResourceHierarchy.
tags: [mutator, generator, gcp]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.1]
olderRules: [unstable]
