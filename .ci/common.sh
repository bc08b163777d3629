# shellcheck shell=bash
# Shared by the deployment checks, which run as root on Debian.
#   NEATRIS_BIN    a folder with neatris and neatris-worker, to use in place of building them
#   NEATRIS_TOOLS  where programs from conda-forge are kept between runs
set -euo pipefail
script=$(realpath "$0")
if [[ ${NEATRIS_BIN:-} ]]; then NEATRIS_BIN=$(realpath "$NEATRIS_BIN"); fi
cd "$(dirname "$script")/.."

say() { echo "${script##*/} (${SECONDS}s): $*"; }

fail() {
    say "FAILED: $*" >&2
    exit 1
}

apt_install() {
    local states
    states=$(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u) || true
    [[ $states != installed ]] || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# Puts these conda-forge packages first on the PATH.
conda_install() {
    local prefix
    prefix=${NEATRIS_TOOLS:-$HOME/.cache/neatris-ci}/$(cksum <<<"$*" | cut -d' ' -f1)
    if [[ ! -e $prefix/complete ]]; then
        command -v micromamba >/dev/null || fail "install micromamba, which fetches $*"
        rm -rf "$prefix"
        micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
        touch "$prefix/complete"
    fi
    PATH=$prefix/bin:$PATH
}

native_binaries() {
    [[ ! ${NEATRIS_BIN:-} ]] || return 0
    apt_install jq
    cargo build --release --locked
    NEATRIS_BIN=$(cargo metadata --no-deps --format-version 1 | jq -r .target_directory)/release
    export NEATRIS_BIN
}

# Starts the script again with only a loopback network, on which the given host names resolve,
# and with its own process ids, so that no daemon outlives it.
isolate() {
    if [[ $$ != 1 ]]; then
        apt_install iproute2
        exec unshare --net --mount --uts --pid --mount-proc --kill-child bash "$script"
    fi
    scratch
    ip link set lo up
    # With 127.0.0.1 alone, getaddrinfo takes IPv4 to be absent.
    ip address add 127.0.0.2/8 dev lo
    echo "127.0.0.1 localhost $HOSTNAME $*" >"$work/hosts"
    mount --bind "$work/hosts" /etc/hosts
}

# Makes $work. On exit, runs the script's `clean_up`, if any, and shows $work/*.log after a failure.
scratch() {
    work=$(mktemp -d)
    chmod 755 "$work"
    trap finish EXIT
    trap 'exit 1' INT TERM
}

finish() {
    local status=$?
    set +e
    [[ $(type -t clean_up) != function ]] || clean_up
    ((status == 0)) || find "$work" -maxdepth 1 -name '*.log' -exec tail -v -n 40 {} +
    rm -rf "$work"
    ((status != 0)) || say passed
    exit "$status"
}

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 180))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "timed out waiting for $1"
        sleep 0.5
    done
}

# Prints a tiny study of this many generations. A check that injects faults starts it with
# $endless and lowers that afterwards, so that no machine is fast enough to finish before a fault.
# shellcheck disable=SC2034
endless=100000
tiny_study() {
    cat <<EOF
seed = 7
runs = 1
generations = $1
population = 20
step_cap = 1000
split_rate = 0.05
link_rate = 0.1
test_games = 5
conditions.neat = { encoding = "neat", inputs = "features" }
conditions.hyperneat = { encoding = "hyperneat", inputs = "features" }
EOF
}

# The most generations that a run in this study folder has logged.
generations() {
    { grep -chs '^[0-9]' "$1"/*/*/generations.csv || echo 0; } | sort -n | tail -n 1
}

same_results() {
    local expected actual
    expected=$(cd "$1" && sha256sum ./*/*/{generations.csv,champion.json})
    actual=$(cd "$2" && sha256sum ./*/*/{generations.csv,champion.json})
    diff <(echo "$expected") <(echo "$actual") || fail "$2 differs from $1"
    say "$(wc -l <<<"$actual") files, of $(generations "$2") generations, have the same bytes"
}

# same_as_one_process STUDY FOLDER
same_as_one_process() {
    timeout 300 "$NEATRIS_BIN/neatris" run "$1" --out "$work/expected" &>"$work/expected.log"
    same_results "$work/expected" "$2"
}
