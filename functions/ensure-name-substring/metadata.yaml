image: krm-functions/ensure-name-substring
description: Adds a prefix or suffix to names, and to the references to them.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, v0.3, latest, unstable]
newestReleases: [v0.1.1, v0.2.1, v0.3.0]
