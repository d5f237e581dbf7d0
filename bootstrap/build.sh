# Installs what a command needs and builds a checkout whose sources have changed. Sourced by the oko script.

maven_version=3.9.16
build_packages=(clang:clang node:nodejs npm:npm)
lab_packages=(ip:iproute2 nsenter:util-linux sysctl:procps ethtool:ethtool socat:socat hping3:hping3 curl:curl
    tcpdump:tcpdump tcpreplay:tcpreplay nft:nftables ping:iputils-ping iperf3:iperf3 p0f:p0f '/usr/lib/*/libbpf.so.1:libbpf1')
peer_packages=(tshark:tshark conntrack:conntrack nmap:nmap chromium:chromium jq:jq
    dnsmasq:dnsmasq-base dig:bind9-dnsutils tcptrace:tcptrace
    ovs-vswitchd:openvswitch-switch llvm-objdump:llvm bpftool:bpftool python3:python3 openssl:openssl
    lz4:lz4 bzip2:bzip2 xz:xz-utils zstd:zstd)
guest_packages=(qemu-system-x86_64:qemu-system-x86 /var/lib/dpkg/info/busybox-static.list:busybox-static cpio:cpio depmod:kmod
    xz:xz-utils zstd:zstd)
bench_packages=(fastnetmon:fastnetmon)

use_maven() {
    # conda-forge's JDK has a trust store of its own; use the system's, as the system's JDKs do.
    if [[ $JAVA_HOME == "$cache"/* && -f /etc/ssl/certs/java/cacerts ]]; then
        MAVEN_OPTS="-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts ${MAVEN_OPTS:-}"
    fi
    export MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}"
    export OKO_MAVEN=$cache/apache-maven-$maven_version/bin/mvn
    [ -x "$OKO_MAVEN" ] && return
    # Any Maven can fetch the version that OpenDaylight needs, through the user's own mirrors.
    need mvn:maven
    say "installing Maven $maven_version into $cache"
    mkdir -p "$cache"
    (cd "$cache" && mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy -DoutputDirectory=. \
        -Dartifact="org.apache.maven:apache-maven:$maven_version:tar.gz:bin" >&2 \
        && tar xzf "apache-maven-$maven_version-bin.tar.gz" && rm "apache-maven-$maven_version-bin.tar.gz") \
        || die "could not fetch Maven $maven_version"
}

# stale STAMP: whether a source is newer than the stamp, or the checkout has moved.
stale() {
    [ "$(cat "$root/target/$1" 2> /dev/null)" != "$root" ] || [ -n "$(cd "$root" && find . \
        \( -name target -o -name node_modules -o -name '.?*' -o -path '*/src/test' \) -prune -o \
        \( -path '*/src/main/*' -o -name pom.xml -o -name bnd.bnd -o -name 'package*.json' \) \
        -newer "target/$1" -print -quit)" ]
}

# build STAMP MAVEN-ARGUMENT...
build() {
    local stamp=$1 log=$root/target/build.log
    shift
    stale "$stamp" || return 0
    mkdir -p "$root/target"
    (
        flock 9
        stale "$stamp" || exit 0
        need "${build_packages[@]}"
        use_maven
        say "building; the first time takes several minutes (log: $log)"
        echo "$root" > "$root/target/started"
        cd "$root"
        "$OKO_MAVEN" -B -ntp -nsu -Dmaven.test.skip=true "$@" 2>&1 < /dev/null 9>&- | tee "$log" \
            | sed -un 's/^\[INFO\] Building \(oko-[a-z0-9-]*\) .* \(\[[0-9/]*\]\)$/oko:   \2 \1/p' >&2 \
            || { grep -m 30 '^\[ERROR' "$log" >&2; die "the build failed; see $log"; }
        cp -p target/started target/built-tools
        [ "$stamp" != built-all ] || cp -p target/started target/built-check
        cp -p target/started "target/$stamp"
    ) 9> "$root/target/build.lock"
}

prepare() {
    local command=${1:-}
    [[ " $* " != *" --help "* ]] || command=
    [ -z "${OKO_NO_BUILD:-}" ] || return 0
    case $command in
        bench) need "${build_packages[@]}" "${lab_packages[@]}" "${peer_packages[@]}" "${bench_packages[@]}" ;;
        package) ! can_install || need dpkg-shlibdeps:dpkg-dev ;;
        demo | lab) [ "$(id -u)" != 0 ] || need "${build_packages[@]}" "${lab_packages[@]}" ;;
    esac
    case $command in
        demo | up | lab | bench | package) build built-all install ;;
        check) build built-check package -pl benchmarks,check -am ;;
        # These must reach a running controller without waiting for a build.
        down | status | console | confirm) [ -f "$root/target/built-tools" ] || build built-tools package -pl benchmarks -am ;;
        *) build built-tools package -pl benchmarks -am ;;
    esac
}
