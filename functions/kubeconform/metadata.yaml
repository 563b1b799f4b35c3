image: krm-functions/kubeconform
description: Checks resources against their schemas, without a network.
tags: [validator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.2]
