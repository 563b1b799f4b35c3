image: krm-functions/set-image
description: Changes the name, tag or digest of an image.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, latest, unstable]
newestReleases: [v0.1.2, v0.2.3]
