image: krm-functions/kubeval
description: Runs kubeconform with the defaults of kubeval.
tags: [validator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, v0.3, latest, unstable]
newestReleases: [v0.1.1, v0.2.0, v0.3.0]
