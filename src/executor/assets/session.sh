# shellcheck shell=sh disable=SC2154
# The device's half of a connection: functions for the requests that follow. The driver has set t_token.
#
# A reply is text, then sections. A section is a newline, a heading "<token> <name> <value>", a newline and any
# bytes. No program knows the token, so no output can be taken for a heading.
#
# Under t_root, files/ holds every file that was sent, named by its content; programs/ holds each variant's
# program beside its libraries; and runs/ holds the scratch folders.

# One write, and no printf, which Android's shell would have to start as a program.
section() {
  echo "
$t_token $*"
}

# open_session ROOT NAME
open_session() {
  if [ "$(echo ab | head -c 1)" != a ]; then
    echo "it has no head -c"
    return 1
  fi
  (umask 077 && mkdir -p "$1/files" "$1/programs" "$1/runs") && t_root=$(cd "$1" && pwd) || return
  # shellcheck disable=SC3067 # dash, BusyBox and mksh all have -O
  if [ ! -O "$t_root" ]; then
    echo "$t_root belongs to another user, who could replace the programs in it"
    return 1
  fi
  (cd "$t_root" && find files/* programs/* runs/* -prune -mtime +7 -exec rm -rf {} +) 2>/dev/null
  t_scratch=$t_root/runs/$2
  t_resumed=
  [ -d "$t_scratch" ] && t_resumed=yes
  trap leave EXIT
  trap 'exit 1' HUP INT PIPE TERM
  claim_scratch 2>/dev/null || { evict "$2" && claim_scratch; } || return
  # A program that an earlier connection left running sees the new owner within this time, and ends.
  [ -z "$t_resumed" ] || sleep 2
  cd "$t_scratch" && chmod +x probe || return
  if ! ./probe; then
    echo "programs cannot be started from $t_root, which may be mounted noexec"
    return 1
  fi
  rm -f probe
  section machine "$(uname -m)"
  section node "$(uname -n)"
  section job "${SLURM_JOB_ID-}"
  section libraries
  printf %s "${LD_LIBRARY_PATH-}"
  section root
  printf %s "$t_root"
}

claim_scratch() {
  LC_ALL=C mkdir -p "$t_scratch" && put "$t_token" "$t_scratch/owner" && put : "$t_scratch/probe"
}

# put LINE FILE: unlike echo, cat says why it failed.
put() {
  echo "$1" | LC_ALL=C cat >"$2"
}

owns_scratch() {
  read -r t_owner <"$t_scratch/owner" && [ "$t_owner" = "$t_token" ]
} 2>/dev/null

leave() {
  trap '' HUP INT PIPE TERM
  [ -z "${t_running-}" ] || stop_program
  if owns_scratch || [ ! -s "$t_scratch/owner" ]; then
    remove_folder "$t_scratch"
  fi
}

remove_folder() {
  rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1" && rm -rf "$1"; }
}

# survey KEY...: prints "<size> <key>" for those in the store, and marks them as used.
survey() (
  cd "$t_root/files" && touch -c "$@" || return
  wc -c "$@" 2>/dev/null
  true
)

# evict KEPT...: empties the store, unless another run may be using it.
evict() {
  for t_entry in "$t_root"/runs/*; do
    [ "$t_entry" = "$t_scratch" ] || [ ! -e "$t_entry" ] || return 0
  done
  for t_entry in "$t_root"/files/* "$t_root"/programs/*; do
    case " $* " in
      *" ${t_entry##*/} "*) ;;
      *) rm -rf "$t_entry" ;;
    esac
  done
}

# receive SIZE KEY: takes the bytes that follow. Any that were left unread would be run as commands, so they
# are drained when the disk is full, and the shell ends if head does not finish.
receive() {
  t_part=$t_scratch/receiving
  section ready
  if [ "$1" = 0 ]; then
    true >"$t_part"
  else
    { head -c "$1" || kill -s KILL $$; } | { LC_ALL=C cat >"$t_part" || ! cat >/dev/null; }
  fi && [ $(($(wc -c <"$t_part"))) = "$1" ] && chmod 555 "$t_part" && mv -f "$t_part" "$t_root/files/$2" && return
  rm -f "$t_part"
  return 1
}

# link_file KEY PATH: a copy where hard links are forbidden, as on Android.
link_file() {
  { ln "$t_root/files/$1" "$2" || cmp -s "$t_root/files/$1" "$2"; } 2>/dev/null ||
    { LC_ALL=C cp "$t_root/files/$1" "$t_scratch/copying" && mv -f "$t_scratch/copying" "$2"; }
}

# copy_file KEY PATH: a program may change its input, but not the store.
copy_file() {
  LC_ALL=C cat "$t_root/files/$1" >"$2"
}

# adopt_helper KEY NAME COMMAND...: the helper gets its name only once it has run here.
adopt_helper() {
  t_key=$1 t_name=$2
  shift 2
  rm -f sent helper && link_file "$t_key" sent && "$@" && ./helper && mv -f helper "$t_root/files/$t_name"
}

# send_file NUMBER PATH
send_file() {
  [ -f "$2" ] || return 0
  section file "$1"
  cat "$2" 2>/dev/null || section unreadable "$1"
}

send_folder() {
  [ -d "$1" ] || return 0
  section archive
  t_complaint=$({ cd "$1" && tar -cf - .; } 2>&1 >&4) && return
  section complaint
  printf %s "$t_complaint"
  return 1
} 4>&1
