#!/bin/bash
# Provides the servers that the device tests start for themselves: sshd, Slurm with munge, and adbd.
# No service is started, and the machine's apt sources stay as they are. Needs root and $TANDEM_TEST_TOOLS.
set -euo pipefail

work=$(mktemp -d)
policy=/usr/sbin/policy-rc.d
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# Debian starts a service when its package is installed, unless this hook forbids it.
install_servers() {
  local status=0
  if [ -e "$policy" ]; then
    mv "$policy" "$policy.before-tandem"
  fi
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod 755 "$policy"
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@" || status=$?
  rm "$policy"
  if [ -e "$policy.before-tandem" ]; then
    mv "$policy.before-tandem" "$policy"
  fi
  return "$status"
}

# adbd is only in backports, and is a shell without a password, so it is unpacked and never installed.
unpack_adbd() {
  local destination=$1 release mirror
  # shellcheck source=/dev/null
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  # shellcheck disable=SC2016 # apt expands this
  mirror=$(apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Codename: $release" | sed -n 1p)
  if [ -z "$mirror" ]; then
    echo "apt has no Debian mirror for $release, so the adb tests will be skipped" >&2
    return
  fi
  mkdir -p "$work/lists/partial" "$work/cache" "$work/unpacked"
  printf "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror %s main\n" \
    "$release" "$release-backports" >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o APT::Sandbox::User=root)
  "${apt[@]}" update
  (cd "$work" && "${apt[@]}" download -t "$release-backports" adbd android-lib{base,boringssl,cutils,log} \
    libprotobuf32)
  for package in "$work"/*.deb; do
    dpkg -x "$package" "$work/unpacked"
  done
  mkdir -p "$(dirname "$destination")"
  mv "$work/unpacked" "$destination"
}

servers=(openssh-server slurmctld slurmd slurm-client munge)
if ! dpkg -s "${servers[@]}" >/dev/null 2>&1; then
  install_servers "${servers[@]}"
fi
if [ ! -d "${TANDEM_TEST_TOOLS:?names the folder for test tools}/adbd" ]; then
  unpack_adbd "$TANDEM_TEST_TOOLS/adbd"
fi
