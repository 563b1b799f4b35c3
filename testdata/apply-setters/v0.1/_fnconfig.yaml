data: {unused: x}
