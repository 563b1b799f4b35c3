image: krm-functions/remove-local-config-resources
description: Removes the resources that are local config.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
