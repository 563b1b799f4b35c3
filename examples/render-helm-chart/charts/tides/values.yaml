level: low
