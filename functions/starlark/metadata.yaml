image: krm-functions/starlark
description: Runs a Starlark script on the resources.
tags: [mutator, validator]
license: Apache-2.0
standsInFor: [v0.3, v0.4, v0.5, latest, unstable]
newestReleases: [v0.3.0, v0.4.3, v0.5.6]
