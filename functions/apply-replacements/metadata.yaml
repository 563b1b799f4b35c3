image: krm-functions/apply-replacements
description: Copies a value from one field to others.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.5]
olderRules: [v0.1.0, v0.1.1]
