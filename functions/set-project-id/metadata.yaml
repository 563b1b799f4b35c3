image: krm-functions/set-project-id
description: Fills in a missing Google Cloud project ID, in setters and annotations.
tags: [mutator, gcp]
license: Apache-2.0
standsInFor: [v0.1, v0.2, latest, unstable]
newestReleases: [v0.1.0, v0.2.0]
olderRules: [v0.1]
