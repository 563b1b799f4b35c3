image: krm-functions/upsert-resource
description: Adds a resource, or replaces the one with its identity.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, latest, unstable]
newestReleases: [v0.1.0, v0.2.4]
