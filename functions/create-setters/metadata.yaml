image: krm-functions/create-setters
description: Marks fields with setter comments, by their values.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
newestReleases: [v0.1.0]
