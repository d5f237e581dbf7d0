package org.oko.tools.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.oko.app.Parcel;
import org.oko.tools.run.Folders;

/** The RPCs of the module {@code oko-config}, whose parcels travel in parts. */
public interface ConfigRpcs {
    int PART_BYTES = 4 << 20;

    /** Fills a parcel. */
    interface Content {
        void pack(Parcel.Writer parcel) throws IOException;
    }

    /** Reads one. */
    interface Reading<T> {
        T read(Parcel parcel) throws IOException;
    }

    /** Returns what is inside "output", and throws a {@link org.oko.cli.FailedException} for a refusal. */
    JsonNode call(String rpc, ObjectNode input);

    static ObjectNode input() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Sends a parcel, and returns the input that names it. */
    default ObjectNode send(Content content) throws IOException {
        Path folder = Folders.temporary("oko-parcel");
        Path file = folder.resolve("parcel.zip");
        try {
            try (Parcel.Writer parcel = new Parcel.Writer(file)) {
                content.pack(parcel);
            }
            ObjectNode named = input();
            try (InputStream in = Files.newInputStream(file)) {
                for (long offset = 0; offset < Files.size(file); offset += PART_BYTES) {
                    named.set("transfer", call("send-part", named.deepCopy().put("offset", Long.toString(offset))
                        .put("data", in.readNBytes(PART_BYTES))).get("transfer"));
                }
            }
            return named;
        } finally {
            Folders.delete(folder);
        }
    }

    /** Calls an RPC that makes a parcel, and reads that. */
    default <T> T fetch(String rpc, Reading<T> reading) throws IOException {
        String transfer = call(rpc, input()).path("transfer").asText();
        Path folder = Folders.temporary("oko-parcel");
        Path file = folder.resolve("parcel.zip");
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                for (JsonNode part = input(); !part.path("last").asBoolean(); ) {
                    part = call("fetch-part",
                        input().put("transfer", transfer).put("offset", Long.toString(Files.size(file))));
                    out.write(part.required("data").binaryValue());
                }
            }
            try (Parcel parcel = new Parcel(file)) {
                return reading.read(parcel);
            }
        } finally {
            Folders.delete(folder);
        }
    }
}
