image: krm-functions/set-enforcement-action
description: Sets what Gatekeeper does when a constraint is violated.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
