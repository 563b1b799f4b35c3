image: krm-functions/apply-replacements
description: Copies a value from one field to others.
tags: [mutator]
license: Apache-2.0
standsInFor: [v0.1, latest, unstable]
