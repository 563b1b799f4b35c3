image: krm-functions/delete-annotations
description: Removes annotations by their keys.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
