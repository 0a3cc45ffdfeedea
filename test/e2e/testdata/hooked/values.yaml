tag: v1
hookCPU: 500m
