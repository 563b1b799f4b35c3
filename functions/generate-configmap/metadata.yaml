image: krm-functions/generate-configmap
description: Generates ConfigMaps, and keeps the references to them current.
tags: [mutator, generator]
license: Apache-2.0
standsInFor: [latest, unstable]
