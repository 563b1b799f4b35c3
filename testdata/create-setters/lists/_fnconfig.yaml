data: {zones: "[south, north]", also: [north, south], none: "[]", ports: [{port: 80}], n: north}
