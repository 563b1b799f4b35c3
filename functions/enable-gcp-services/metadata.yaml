image: krm-functions/enable-gcp-services
description: Generates Config Connector's Services from a ProjectServiceSet.
tags: [mutator, generator, gcp]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
