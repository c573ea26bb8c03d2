# shellcheck shell=sh disable=SC2034,SC2154
# Runs programs on a device that has no helper. It adds to session.sh, and replies as helper.c does.

# Defines now, which sets t_now to a number of seconds, and shows what successive readings give.
choose_clock() {
  # shellcheck disable=SC2317,SC3028
  if [ -n "${EPOCHREALTIME-}" ]; then
    now() { t_now=$EPOCHREALTIME; }
  elif date +%N | grep -q '^[0-9]\{9\}$'; then
    now() { t_now=$(date +%s.%N); }
  elif [ -r /proc/uptime ]; then
    now() { read -r t_now _ </proc/uptime; }
  else
    now() { t_now=$(date +%s); }
  fi
  t_readings=
  for _ in 1 2 3 4 5 6 7 8 9; do
    now
    t_readings="$t_readings $t_now"
  done
  section readings "$t_readings"
}

# A shell without a terminal cannot make a process group, so descendants are known by their environment.
stop_descendants() {
  for _ in 1 2 3 4 5; do
    t_found=$(grep -l "TANDEM_LAUNCH=$t_mark" /proc/[0-9]*/environ)
    [ -n "$t_found" ] || break
    for t_entry in $t_found; do
      t_entry=${t_entry%/*}
      kill -s KILL "${t_entry##*/}"
    done
  done
} 2>/dev/null

stop_program() {
  read -r t_victim <"$t_scratch/pid-$t_mark" && kill -s KILL "$t_victim"
  stop_descendants
} 2>/dev/null

# watch_program SECONDS BYTES
watch_program() {
  t_ticks=0
  while TANDEM_LAUNCH=$t_mark sleep 1 >/dev/null; do
    t_ticks=$((t_ticks + 1))
    if [ "$1" != 0 ] && [ "$t_ticks" -ge "$1" ]; then
      t_why=timed_out
    elif [ $(($(wc -c <"$t_scratch/out") + $(wc -c <"$t_scratch/err"))) -gt "$2" ]; then
      t_why=flooded
    elif owns_scratch; then
      section alive
      continue
    else
      stop_program
      return
    fi
    echo "$t_why" >"$t_scratch/why"
    stop_program
    return
  done
}

# why_unstartable PROGRAM: prints the errno that starting it would give.
why_unstartable() {
  case $1 in
    */*) if [ ! -e "$1" ]; then echo 2; elif [ -d "$1" ] || [ ! -x "$1" ]; then echo 13; fi ;;
    *) command -v "$1" >/dev/null || echo 2 ;;
  esac
}

# run_program SECONDS BYTES TAIL ERRORS SETUP WORD...
# TAIL is how much output to send, or 0 for all. ERRORS is "out" or "err". SETUP is commands to run first.
run_program() {
  t_seconds=$1 t_bytes=$2 t_tail=$3 t_errors=$4 t_setup=$5
  shift 5
  t_errno=$(if eval "$t_setup" 2>/dev/null; then why_unstartable "$1"; else echo 2; fi)
  if [ -n "$t_errno" ]; then
    section ended not_started "$t_errno"
    return
  fi
  t_mark=$$-${t_scratch##*/}
  for t_entry in out err why "pid-$t_mark"; do
    true >"$t_scratch/$t_entry" || return
  done
  time_program "$@" 3<&0 2>/dev/null

  read -r t_why <"$t_scratch/why"
  [ "$t_why" = flooded ] && t_tail=4096
  for t_entry in out err; do
    [ -s "$t_scratch/$t_entry" ] || continue
    section "$t_entry"
    if [ "$t_tail" = 0 ]; then cat "$t_scratch/$t_entry"; else tail -c "$t_tail" "$t_scratch/$t_entry"; fi
  done
  section clock "$t_start" "$t_end"
  { echo >"$t_scratch/probe"; } 2>/dev/null || section full
  { true >"$t_scratch/probe"; } 2>/dev/null
  if [ -n "$t_why" ]; then
    section ended "$t_why" 0
  elif [ "$t_status" -gt 128 ] && [ $((t_status % 128)) -le 64 ]; then
    section ended signalled $((t_status % 128))
  else
    section ended exited "$t_status"
  fi
}

# Descriptor 3 is the connection, whose end stops the program.
time_program() {
  t_running=yes
  { read -r _; stop_program; } <&3 &
  t_listener=$!
  watch_program "$t_seconds" "$t_bytes" &
  t_watcher=$!
  # The first reading gives those two time to fall asleep.
  now
  now
  t_start=$t_now
  {
    eval "$t_setup"
    export TANDEM_LAUNCH="$t_mark"
    exec "$@"
  } </dev/null >>"$t_scratch/out" 2>>"$t_scratch/$t_errors" 3<&- &
  echo $! >"$t_scratch/pid-$t_mark"
  wait $!
  t_status=$?
  now
  t_end=$t_now
  kill -s KILL "$t_listener" "$t_watcher"
  wait "$t_listener" "$t_watcher"
  stop_descendants
  t_running=
}
