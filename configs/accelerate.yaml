# One process, on the GPU if there is one. The trainer picks the precision itself.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
mixed_precision: "no"
num_processes: 1
use_cpu: false
