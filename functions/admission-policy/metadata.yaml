image: krm-functions/admission-policy
description: Checks resources against ValidatingAdmissionPolicies, without a cluster.
tags: [validator]
license: Apache-2.0
standsInFor: [latest, unstable]
