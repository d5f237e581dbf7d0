package org.oko.bench;

/** One named benchmark. Implementations have a public constructor without parameters. */
public interface Benchmark {
    void run(Run run) throws Exception;
}
