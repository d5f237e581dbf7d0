package org.oko.lab.guest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Wait;

/**
 * A machine in the place of a lab's switch, or on its ports. Its NICs are {@code eth0} upwards in the order given,
 * and start down and without addresses. Their cables are its only way out; {@link Lab#relay(Host,
 * java.net.InetSocketAddress)} puts a controller at the end of one.
 */
public final class Guest implements AutoCloseable {
    /** Only ends a wait that would hang: emulated code runs ten to thirty times slower. */
    static final Duration LIMIT = Duration.ofMinutes(15);
    private static final String DEBIAN_OPTIONS = " files=disk systemd.getty_auto=no systemd.mask=getty.target"
        + " systemd.mask=ldconfig.service systemd.mask=e2scrub_reap.service systemd.mask=timers.target"
        + " modprobe.blacklist=ata_piix,ata_generic,floppy,psmouse,pcspkr,i2c_piix4,evdev,joydev,serio_raw";

    private final Host outside;
    private final List<Nic> nics;
    private final Path folder;
    private final Path shared;
    private final List<String> command = new ArrayList<>();
    private final AtomicInteger jobs = new AtomicInteger();
    private volatile Child qemu;

    private Guest(Lab lab, GuestKernel kernel, boolean disk, List<Nic> nics) {
        outside = lab.switchHost();
        this.nics = nics;
        try {
            folder = Files.createTempDirectory(lab.folder(), "guest");
            shared = Files.createDirectory(folder.resolve("shared"));
            GuestKernel.script("shell", shared);
            describeMachine(kernel, disk);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        cable();
        powerOn();
    }

    /** Boots two processors on this machine's files, with no init system. What it writes stays in its memory. */
    public static Guest boot(Lab lab, GuestKernel kernel, Nic... nics) {
        return new Guest(lab, kernel, false, List.of(nics));
    }

    /** Boots one processor into a minimal Debian 12 with systemd and no Java, on a disk that lasts through reboots. */
    public static Guest bootDebian(Lab lab, GuestKernel kernel, Nic... nics) {
        return new Guest(lab, kernel, true, List.of(nics));
    }

    /** The command line that runs a main class of this process's class path, tuned for an emulated processor. */
    public static List<String> java(String mainClass, String... arguments) {
        var java = new ArrayList<>(Installation.java(mainClass, arguments));
        java.addAll(1, List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
        return java;
    }

    /** The command line for {@code oko ARGUMENTS}, in a guest that has this machine's files. */
    public static List<String> oko(String... arguments) {
        return java("org.oko.tools.cli.Main", arguments);
    }

    /** Starts a command as root. */
    public GuestProcess start(List<String> words) {
        String name = "job" + jobs.incrementAndGet();
        String line = words.stream().map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" "));
        try {
            Files.writeString(shared.resolve(name), "echo $$ > \"$0.pid\"\nexec " + line + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        synchronized (this) {
            qemu.send("/lab/" + name);
        }
        return new GuestProcess(this, String.join(" ", words).replaceAll(" -cp \\S+", ""), shared.resolve(name));
    }

    public GuestProcess start(String... words) {
        return start(List.of(words));
    }

    /** Runs a command to its end, whatever its exit status. */
    public Child.Result run(String... words) {
        return start(words).finish();
    }

    /** Runs a command that must succeed, and returns its output. */
    public String check(List<String> words) {
        return start(words).succeed();
    }

    public String check(String... words) {
        return check(List.of(words));
    }

    /** Runs a shell script that stops and fails at its first failing line, and returns its output. */
    public String shell(String script) {
        return check("sh", "-ec", script);
    }

    /** Hands a file to the guest, and returns its path there. */
    public String share(Path file) {
        try {
            Path name = file.toAbsolutePath().getName(file.toAbsolutePath().getNameCount() - 1);
            Files.copy(file, shared.resolve(name), StandardCopyOption.REPLACE_EXISTING);
            return "/lab/" + name;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Plugs in or pulls the cable of {@code eth<number>}. The guest's driver sees its carrier change. */
    public void setLink(int number, boolean up) {
        outside.check("ip", "link", "set", "tap" + number, up ? "up" : "down");
        try (var monitor = SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve("monitor")));
                var answers = new Scanner(monitor, StandardCharsets.UTF_8).useDelimiter("\\(qemu\\)")) {
            answers.next();
            Channels.newOutputStream(monitor).write(
                ("set_link nic" + number + (up ? " on\n" : " off\n")).getBytes(StandardCharsets.UTF_8));
            answers.next();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Has systemd shut down in order, and returns when the next boot is complete. */
    public void reboot() {
        start("systemctl", "reboot");
        Wait.until("the guest to shut down", LIMIT, () -> !running());
        powerOn();
    }

    public boolean running() {
        return qemu.alive();
    }

    /** What QEMU and the kernel have printed since the last boot. */
    public String console() {
        return qemu.output() + GuestProcess.read(folder.resolve("console"));
    }

    /** Cuts the power. */
    @Override
    public void close() {
        qemu.kill();
    }

    private void describeMachine(GuestKernel kernel, boolean disk) throws IOException {
        Path files = kernel.folder();
        var drivers = new ArrayList<>(List.of("virtio_pci", "9pnet_virtio", "9p"));
        drivers.addAll(disk ? List.of("virtio_blk", "ext4") : List.of("overlay"));
        nics.forEach(nic -> drivers.add(nic.model().driver));
        // The processor has no AVX and no five-level paging, which are slow to emulate.
        add("qemu-system-x86_64", "-accel", "tcg,thread=multi", "-cpu", "Nehalem,+rdrand", "-m", "4G",
            "-smp", disk ? "1" : "2", "-nodefaults", "-display", "none", "-no-reboot",
            "-serial", "file:" + folder.resolve("console"), "-serial", "stdio",
            "-monitor", "unix:" + folder.resolve("monitor") + ",server,nowait",
            "-kernel", files.resolve("vmlinux").toString(), "-initrd", kernel.writeInitrd(folder).toString(),
            "-append", "console=ttyS0 quiet panic=-1 net.ifnames=0 cryptomgr.notests no_timer_check tsc=reliable "
                // Isolating the kernel's page tables would empty the emulated TLB at each system call.
                + "mitigations=off init_on_alloc=0 drivers=" + String.join(",", drivers)
                + (disk ? DEBIAN_OPTIONS : " files=machine"));
        export("lab", shared, "");
        export("modules", files.resolve("lib/modules"), ",readonly=on");
        if (disk) {
            MinimalDebian.copyDisk(folder.resolve("disk.img"));
            add("-drive", "file=" + folder.resolve("disk.img") + ",format=raw,if=virtio,cache=unsafe");
        } else {
            export("machine", Path.of("/"), ",readonly=on,multidevs=remap");
        }
        for (int number = 0; number < nics.size(); number++) {
            Nic.Model model = nics.get(number).model();
            add("-netdev", "tap,id=net%1$d,ifname=tap%1$d,script=no,downscript=no,vhost=off,queues=%2$d"
                    .formatted(number, model.queues),
                "-device", "%1$s,id=nic%2$d,netdev=net%2$d,mac=52:54:00:00:00:%2$02x,romfile="
                    .formatted(model.device, number));
        }
    }

    private void export(String tag, Path path, String options) {
        add("-virtfs", "local,security_model=none,mount_tag=" + tag + ",path=" + path + options);
    }

    private void add(String... words) {
        command.addAll(List.of(words));
    }

    /** A bridge joins a host's cable to its taps. They are isolated from each other, as a bond's partner has them. */
    private void cable() {
        var steps = new ArrayList<String>();
        for (Host peer : nics.stream().flatMap(nic -> nic.peer().stream()).distinct().toList()) {
            steps.add("link add cable" + peer.number() + " up type bridge mcast_snooping 0");
            steps.add("link set " + peer.switchPort() + " master cable" + peer.number());
        }
        for (int number = 0; number < nics.size(); number++) {
            Nic nic = nics.get(number);
            steps.add("tuntap add tap" + number + " mode tap" + (nic.model().queues > 1 ? " multi_queue" : ""));
            if (nic.peer().isPresent()) {
                steps.add("link set tap" + number + " master cable" + nic.peer().get().number() + " up");
                steps.add("link set tap" + number + " type bridge_slave isolated on");
            }
        }
        outside.start("ip", "-batch", "-").send(String.join("\n", steps)).succeed(LIMIT);
    }

    private void powerOn() {
        Path ready = shared.resolve("ready");
        try {
            Files.deleteIfExists(ready);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        qemu = outside.start(command);
        Wait.within(LIMIT, () -> Files.exists(ready) || !running());
        if (!Files.exists(ready)) {
            close();
            throw new FailedException("the guest did not boot: " + console().strip());
        }
    }
}
