image: krm-functions/list-setters
description: Lists the setters of a package.
tags: [viewer]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
