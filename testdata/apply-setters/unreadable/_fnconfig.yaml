data: {a: x}
