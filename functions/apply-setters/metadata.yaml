image: krm-functions/apply-setters
description: Fills in the fields that setter comments mark.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, v0.3, latest, unstable]
newestReleases: [v0.1.1, v0.2.4, v0.3.0]
olderRules: [v0.1]
