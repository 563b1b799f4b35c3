image: krm-functions/include
description: Copies the resources of another folder into the package, and keeps the copy current.
tags: [mutator]
license: Apache-2.0
standsInFor: [latest]
