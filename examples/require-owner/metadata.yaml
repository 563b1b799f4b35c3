description: Gives each resource an owner.
tags: [mutator]
