#!/usr/bin/env bash
# A one-node Slurm cluster for the system tests, which keeps all its state in DIR and its ports on loopback.
# Usage, as root: slurm.sh start|stop DIR. Clients need SLURM_CONF=DIR/slurm.conf.
set -euo pipefail
state_dir=$(realpath "$2")
export SLURM_CONF=$state_dir/slurm.conf PATH=$PATH:/usr/sbin

stop_daemons() {
  for daemon in slurmd slurmctld munged; do
    if [ -s "$state_dir/$daemon.pid" ]; then
      pid=$(cat "$state_dir/$daemon.pid")
      kill "$pid" 2>/dev/null || continue
      timeout 15 tail --pid="$pid" --sleep-interval=0.1 -f /dev/null || true
    fi
  done
}

if [ "$1" = stop ]; then
  scancel --me || true
  stop_daemons
  exit
fi

node=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | head -n 1 | cut -d ' ' -f 1)
if [ "${address%%.*}" != 127 ]; then
  echo "The daemons listen on the address of this host's name, and that is not a loopback address." >&2
  exit 1
fi

chmod 755 "$state_dir"
mkdir "$state_dir/controller" "$state_dir/node"
printf '%s\n' \
  ClusterName=plim "SlurmctldHost=$node($address)" SlurmctldPort=17817 SlurmdPort=17818 \
  CommunicationParameters=NoCtldInAddrAny,NoInAddrAny SlurmUser=root "AuthInfo=socket=$state_dir/munge.socket" \
  "StateSaveLocation=$state_dir/controller" "SlurmctldPidFile=$state_dir/slurmctld.pid" "SlurmctldLogFile=$state_dir/slurmctld.log" \
  "SlurmdSpoolDir=$state_dir/node" "SlurmdPidFile=$state_dir/slurmd.pid" "SlurmdLogFile=$state_dir/slurmd.log" \
  ProctrackType=proctrack/linuxproc MailProg=/bin/true SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
  SchedulerParameters=sched_interval=1,batch_sched_delay=0 SlurmdParameters=config_overrides \
  "NodeName=$node NodeAddr=$address CPUs=2" "PartitionName=all Nodes=$node Default=YES" >"$SLURM_CONF"

trap stop_daemons ERR
mungekey --create --keyfile="$state_dir/munge.key"
munged --socket="$state_dir/munge.socket" --key-file="$state_dir/munge.key" --seed-file="$state_dir/munge.seed" \
  --pid-file="$state_dir/munged.pid" --log-file="$state_dir/munged.log"
slurmctld </dev/null >/dev/null 2>&1
slurmd </dev/null >/dev/null 2>&1
timeout 60 bash -c 'until [ "$(sinfo --noheader --format=%t)" = idle ]; do sleep 0.2; done'
