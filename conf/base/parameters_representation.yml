representation: {}
