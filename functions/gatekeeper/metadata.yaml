image: krm-functions/gatekeeper
description: Checks resources against the Gatekeeper constraints that are among them.
tags: [validator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, latest, unstable]
newestReleases: [v0.1.3, v0.2.1]
