#!/usr/bin/env bash
usage="Usage: benchmarks/two-nodes.sh COMMAND [ARGUMENT...]

Runs COMMAND as two MPI ranks, each in a network namespace of its own, over TCP on a virtual cable. The namespaces last
only as long as the command, and have no other network. With --check, only tests whether this machine allows that."
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
self=$(realpath "$0")

case ${1:---help} in
  -h | --help) echo "$usage" ;;
  --check) unshare --map-root-user --net --uts ip link add near type veth peer name far ;;
  --agent)
    # mpirun calls this in place of ssh, with a host and a shell command.
    shift 2
    exec nsenter --target "$FAR_NODE" --net --uts sh -c "$*"
    ;;
  --inside)
    shift
    unshare --net --uts sleep infinity &
    export FAR_NODE=$!
    trap 'kill "$FAR_NODE"' EXIT
    while [[ $(readlink "/proc/$FAR_NODE/ns/net") == "$(readlink /proc/self/ns/net)" ]]; do sleep 0.05; done
    far() { nsenter --target "$FAR_NODE" --net --uts "$@"; }
    ip link add near type veth peer name far netns "$FAR_NODE"
    hostname near && ip address add 192.0.2.1/24 dev near && ip link set near up && ip link set lo up
    far hostname far && far ip address add 192.0.2.2/24 dev far && far ip link set far up && far ip link set lo up
    mpirun --allow-run-as-root --bind-to none --host 192.0.2.1,192.0.2.2 -n 2 --mca plm_rsh_agent "$self --agent" \
      --mca pml ob1 --mca btl tcp,self "$@"
    echo "bytes sent between the nodes: $(awk '$1 == "near:" { print $10 }' /proc/net/dev)" >&2
    ;;
  *) exec unshare --map-root-user --net --uts "$self" --inside "$@" ;;
esac
