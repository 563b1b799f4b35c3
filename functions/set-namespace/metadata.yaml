image: krm-functions/set-namespace
description: Moves a package to one namespace.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, v0.4, latest, unstable]
newestReleases: [v0.1.4, v0.2.0, v0.4.6]
olderRules: [v0.1, v0.2]
