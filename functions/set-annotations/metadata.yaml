image: krm-functions/set-annotations
description: Sets annotations on resources and their pod templates.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.8]
