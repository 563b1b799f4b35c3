image: krm-functions/patch
description: Applies strategic merge and JSON patches.
tags: [mutator]
license: Apache-2.0
standsInFor: [latest]
