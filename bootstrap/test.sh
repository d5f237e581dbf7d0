# "oko test": one Maven run that builds, lints and tests everything. Sourced by the oko script.

run_tests() {
    local argument long=false status=0 log=$root/target/test.log
    for argument; do
        case $argument in
            --long) long=true ;;
            --help | -h)
                echo "Usage: oko test [--long]"
                echo "Install what is missing, then build and run the linters, the unit tests and the system tests."
                echo "  --long   Run the full counts of the seeded tests, the fuzzers and the soak."
                return 0 ;;
            *) say "test: unknown option '$argument'; try 'oko test --help'"; return 2 ;;
        esac
    done
    need "${build_packages[@]}" "${lab_packages[@]}" "${peer_packages[@]}" "${guest_packages[@]}"
    [ $long = false ] || need mmdebstrap:mmdebstrap mke2fs:e2fsprogs
    use_maven
    cd "$root"
    mkdir -p target
    find . -name node_modules -prune -o -type d -name surefire-reports -prune -exec rm -r {} +
    echo "$root" > target/started
    "$OKO_MAVEN" -B -ntp -nsu -T 2 -Plint --fail-at-end -Doko.long=$long install 2>&1 < /dev/null | tee "$log" || status=1
    if [ $status = 0 ]; then
        cp -p target/started target/built-tools
        cp -p target/started target/built-all
    fi
    awk -F '[:,] *' '/Tests run: .*Skipped: [0-9]+$/ { run += $2; failed += $4 + $6; skipped += $8 }
        END { printf "%d tests: %d passed, %d failed, %d skipped\n", run, run - failed - skipped, failed, skipped }' "$log"
    return $status
}
