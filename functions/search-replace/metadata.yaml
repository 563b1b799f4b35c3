image: krm-functions/search-replace
description: Finds fields by value or path, and changes their values or comments.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, latest, unstable]
newestReleases: [v0.1.1, v0.2.4]
