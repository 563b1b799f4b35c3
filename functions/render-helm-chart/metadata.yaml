image: krm-functions/render-helm-chart
description: Renders Helm charts with the helm program.
tags: [mutator, generator]
license: Apache-2.0
standsInFor: [v0.1, v0.2, v0.3, latest, unstable]
newestReleases: [v0.1.0, v0.2.2, v0.3.0]
olderRules: [v0.1]
