image: krm-functions/annotate-apply-time-mutations
description: Writes the annotation that makes kpt fill in a field as it applies.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
