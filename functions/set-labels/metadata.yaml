image: krm-functions/set-labels
description: Sets labels on resources, and in the selectors and templates that must agree with them.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, latest, unstable]
newestReleases: [v0.1.5, v0.2.5]
olderRules: [v0.1]
