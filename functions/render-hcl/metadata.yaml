image: krm-functions/render-hcl
description: Generates resources from a composition in HCL.
tags: [mutator, generator]
license: Apache-2.0
standsInFor: [latest, unstable]
