# Finds or installs JDK 21 and system packages. Sourced by the oko script; prints only to standard error.

cache=${OKO_CACHE:-${XDG_CACHE_HOME:-~/.cache}/oko}
PATH=$PATH:/usr/sbin:/sbin

say() { echo "oko: $*" >&2; }
die() { say "$*"; exit 1; }
has() { command -v "$1" > /dev/null; }

can_install() { has apt-get && { [ "$(id -u)" = 0 ] || { has sudo && { sudo -n true 2> /dev/null || [ -t 0 ]; }; }; }; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=300 "$@" > /dev/null < /dev/null
}

refresh_package_lists() {
    [ -n "${lists_refreshed:-}" ] || apt_get update || say "could not refresh the package lists; trying the old ones"
    lists_refreshed=1
}

# need WHAT:PACKAGE... installs each package whose command or absolute path WHAT is missing.
need() {
    local pair missing=()
    for pair; do
        has "${pair%%:*}" || [[ $pair == /* && -n $(compgen -G "${pair%%:*}") ]] || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    can_install || die "install these packages (Debian's names) and run this again: ${missing[*]}"
    say "installing system packages: ${missing[*]}"
    refresh_package_lists
    apt_get install --no-install-recommends "${missing[@]}" || die "apt-get could not install: ${missing[*]}"
}

# unpack FOLDER PACKAGE... unpacks servers into the cache. Installed, they would start, and listen on every address.
unpack() {
    local folder=$cache/$1 file
    shift
    has apt-get || die "unpack these packages (Debian's names) into $folder, and make a file .complete there: $*"
    say "unpacking into $folder: $*"
    rm -rf "$folder"
    mkdir -p "$folder"
    (cd "$folder" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" >&2) \
        || die "apt-get could not download: $*"
    for file in "$folder"/*.deb; do
        dpkg-deb -x "$file" "$folder" && rm "$file" || die "could not unpack $file"
    done
    touch "$folder/.complete"
}

# OpenDaylight needs at least 21, and does not run on 25.
find_java() {
    local home on_path=
    has javac && on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
    for home in "${JAVA_HOME:-}" "$cache/jdk-21/lib/jvm" "$on_path" /usr/lib/jvm/* /opt/java/*; do
        if [ -x "$home/bin/java" ] && grep -qs '^JAVA_VERSION="21[".-]' "$home/release" \
            && { [ -x "$home/bin/javac" ] || [ -d "$root/controller" ]; }; then
            export JAVA_HOME=$home
            return 0
        fi
    done
    return 1
}

install_java_from_conda_forge() {
    say "installing OpenJDK 21 from conda-forge into $cache/jdk-21"
    mkdir -p "$cache"
    if has micromamba; then
        micromamba create -y -q -p "$cache/jdk-21" -c conda-forge openjdk=21 >&2
        return
    fi
    need python3:python3
    python3 -m pip --version &> /dev/null || need /usr/lib/python3/dist-packages/pip:python3-pip
    python3 -m pip install -q --upgrade --target "$cache/rattler" py-rattler >&2
    PYTHONPATH=$cache/rattler python3 - "$cache/jdk-21" >&2 << 'PYTHON'
import asyncio, os, sys, rattler

async def main() -> None:
    records = await rattler.solve(["conda-forge"], ["openjdk=21"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=sys.argv[1], show_progress=False)

asyncio.run(main())
os._exit(0)  # rattler's threads can crash the interpreter while it shuts down
PYTHON
}

use_java() {
    find_java && return
    if can_install && refresh_package_lists && apt-cache show openjdk-21-jdk-headless &> /dev/null; then
        need /usr/lib/jvm/java-21-openjdk-*/bin/javac:openjdk-21-jdk-headless
    else
        install_java_from_conda_forge || true
    fi
    find_java || die "JDK 21 is missing and could not be installed; install it and set JAVA_HOME"
}
