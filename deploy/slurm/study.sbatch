#!/bin/bash
# sbatch [--nodes N] [--time T] deploy/slurm/study.sbatch STUDY --out DIR [--set KEY=VALUE]...
#
# The coordinator runs on the job's first node, and a worker on every node. Shortly before the
# time limit, the job saves and requeues itself.
#SBATCH --job-name=neatris
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

neatris=${NEATRIS:-neatris}
credentials=${NEATRIS_CREDENTIALS:-${XDG_CONFIG_HOME:-$HOME/.config}/neatris}
# One for each job, since it holds the coordinator's address.
join=$credentials/join-$SLURM_JOB_ID.toml
trap 'rm -f "$join"' EXIT

# Port 0 takes a free one, so jobs can share a node.
"$neatris" run "$@" --resume --threads 0 --listen 0.0.0.0:0 --advertise "$(hostname)" \
    --credentials "$credentials" --join-file "$join" &
coordinator=$!
out_of_time=
trap 'out_of_time=yes; kill "$coordinator"' USR1

# The study outlives any one worker, but must not hold its nodes with none. Slurm ends this step
# with the job.
{
    srun ${SLURM_CPUS_PER_TASK:+--cpus-per-task "$SLURM_CPUS_PER_TASK"} \
        --kill-on-bad-exit=0 --wait=0 --no-kill "$neatris" worker --join "$join" ||
        kill "$coordinator" 2>/dev/null
} &

wait "$coordinator"
status=$?
if [[ $out_of_time ]]; then
    # The signal cut the first wait short.
    wait "$coordinator"
    status=$?
    if ((status == 143)); then
        rm -f "$join"
        scontrol requeue "$SLURM_JOB_ID"
    fi
fi
exit "$status"
