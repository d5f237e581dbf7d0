package org.oko.bench.offload;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import org.oko.bench.vswitch.XdpFlood;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.tools.run.Child;

/** An example as a process in the tenant's namespace. */
final class TenantProcess implements AutoCloseable {
    private final Path count;
    private final Child process;

    TenantProcess(Lab lab, Host tenant, Sources sources, Example example) throws IOException {
        var defines = new HashMap<>(example.defines());
        defines.put("EXAMPLE", "\"" + example.source() + "\"");
        if (example.answers()) {
            defines.put("SECRET", Example.SECRET[0] + "," + Example.SECRET[1]);
        }
        count = Files.write(lab.folder().resolve(example.name() + ".count"), new byte[Long.BYTES]);
        process = tenant.start(sources.compile("process", defines), count.toString())
            .awaitOutput("ready", Duration.ofMinutes(1));
        XdpFlood.shareCore(process.pid());
    }

    long handled() throws IOException {
        if (!process.alive()) {
            throw new FailedException("the tenant's process ended: " + process.output());
        }
        return ByteBuffer.wrap(Files.readAllBytes(count)).order(ByteOrder.nativeOrder()).getLong();
    }

    @Override
    public void close() {
        process.close();
    }
}
