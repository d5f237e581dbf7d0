# "oko test": one Maven run that builds, lints and tests. Sourced by the oko script.

# A quick run spares SpotBugs the modules that have passed it since they and its rules last changed.
forget_outdated_lint() {
    local stamp module
    for stamp in $(find . -name node_modules -prune -o -path '*/target/linted' -print); do
        module=${stamp%/target/linted}
        [ -z "$(find "$module/pom.xml" "$module/src/main" pom.xml config -newer "$stamp" -print -quit 2> /dev/null)" ] \
            || rm "$stamp"
    done
}

use_monitoring_peers() {
    local packages=(prometheus prometheus-alertmanager rsyslog) templates=/usr/share/prometheus/alertmanager
    need '/usr/lib/*/libestr.so.0:libestr0' '/usr/lib/*/libfastjson.so.4:libfastjson4' \
        '/usr/lib/*/libsystemd.so.0:libsystemd0'
    if [ ! -f "$cache/monitoring/.complete" ]; then
        ! can_install || refresh_package_lists
        # Later releases of Debian have it in a package of its own.
        [ -z "$(apt-cache show promtool 2> /dev/null)" ] || packages+=(promtool)
        unpack monitoring "${packages[@]}"
    fi
    # Debian's Alertmanager does not start without its templates in this very place.
    if [ -f "$cache/monitoring$templates/default.tmpl" ] && [ ! -f $templates/default.tmpl ]; then
        can_install || die "copy $cache/monitoring$templates/*.tmpl to $templates and run this again"
        say "copying Alertmanager's templates to $templates"
        as_root install -D -m 644 -t $templates "$cache/monitoring$templates"/*.tmpl
    fi
}

use_bgp_peers() {
    if [ ! -f "$cache/bgp/.complete" ]; then
        ! can_install || refresh_package_lists
        unpack bgp gobgpd bird2
    fi
    # Debian 12's BIRD needs one build of this library, and later releases' the other.
    case $(ldd "$cache/bgp/usr/sbin/bird") in
        *libssh-gcrypt*) need '/usr/lib/*/libssh-gcrypt.so.4:libssh-gcrypt-4' ;;
        *) need '/usr/lib/*/libssh.so.4:libssh-4' ;;
    esac
    export PATH=$PATH:$cache/bgp/usr/bin:$cache/bgp/usr/sbin
}

run_tests() {
    local argument form=default status=0 log=$root/target/test.log goal=(install)
    for argument; do
        case $argument:$form in
            --help:* | -h:*)
                echo "Usage: oko test [--quick | --long]"
                echo "Install what is missing, then build and run the linters, the unit tests and the system tests."
                echo "  --quick  Only the linters, the unit tests and the tests of the switch. Boots no controller."
                echo "  --long   Add the full counts of the seeded tests, the fuzzers, the soak and the guests."
                return 0 ;;
            --quick:long | --long:quick) say "test: give either --quick or --long"; return 2 ;;
            --quick:* | --long:*) form=${argument#--} ;;
            *) say "test: unknown option '$argument'; try 'oko test --help'"; return 2 ;;
        esac
    done
    need "${build_packages[@]}" "${lab_packages[@]}" "${peer_packages[@]}"
    [ $form = quick ] || need "${guest_packages[@]}" dpkg-shlibdeps:dpkg-dev git:git
    [ $form = quick ] || { use_monitoring_peers; use_bgp_peers; }
    [ $form != long ] || need mmdebstrap:mmdebstrap mke2fs:e2fsprogs
    use_maven
    cd "$root"
    mkdir -p target
    find . -name node_modules -prune -o -type d -name surefire-reports -prune -exec rm -r {} +
    forget_outdated_lint
    case $form in
        quick) goal=(-Doko.quick -pl '!features/karaf' package) ;;
        long) goal=(-Doko.long=true install) ;;
    esac
    echo "$root" > target/started
    "$OKO_MAVEN" -B -ntp -nsu -T 2 -Plint --fail-at-end "${goal[@]}" 2>&1 < /dev/null | tee "$log" || status=1
    if [ $status = 0 ]; then
        cp -p target/started target/built-tools
        cp -p target/started target/built-check
        [ $form = quick ] || cp -p target/started target/built-all
        find . -name node_modules -prune -o -type d -name target -prune -exec cp -p target/started {}/linted \;
    fi
    awk -F '[:,] *' '/Tests run: .*Skipped: [0-9]+$/ { run += $2; failed += $4 + $6; skipped += $8 }
        END { printf "%d tests: %d passed, %d failed, %d skipped\n", run, run - failed - skipped, failed, skipped }' "$log"
    return $status
}
