package org.oko.app;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleDeserializers;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** The values that a YANG model has as text. A refusal names the leaf. */
final class TextValues {
    private TextValues() {
    }

    @SuppressWarnings("rawtypes")
    static SimpleModule module() {
        SimpleModule module = new SimpleModule();
        module.setDeserializers(new EnumReaders());
        return module.addSerializer(Enum.class, new Printer<Enum>(Names::of))
            .addSerializer(Instant.class, new Printer<>(time -> time.truncatedTo(ChronoUnit.MILLIS).toString()))
            .addSerializer(IpAddress.class, new Printer<>(Object::toString))
            .addSerializer(IpPrefix.class, new Printer<>(Object::toString))
            .addDeserializer(Instant.class, new Parser<>(TextValues::time))
            .addDeserializer(IpAddress.class, new Parser<>(IpAddress::parse))
            .addDeserializer(IpPrefix.class, new Parser<>(IpPrefix::parse));
    }

    private static Instant time(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("'" + text + "' is not a time such as 2026-12-25T08:00:00Z", e);
        }
    }

    private static final class Parser<T> extends JsonDeserializer<T> {
        private final Function<String, T> parse;

        Parser(Function<String, T> parse) {
            this.parse = parse;
        }

        @Override
        public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            try {
                return parse.apply(parser.getText().strip());
            } catch (IllegalArgumentException e) {
                var place = parser.getParsingContext();
                String leaf = (place.inArray() ? place.getParent() : place).getCurrentName();
                throw new IllegalArgumentException(leaf + ": " + e.getMessage(), e);
            }
        }
    }

    private static final class EnumReaders extends SimpleDeserializers {
        private static final long serialVersionUID = 1;

        @Override
        @SuppressWarnings({"unchecked", "rawtypes"})
        public JsonDeserializer<?> findEnumDeserializer(Class<?> type, DeserializationConfig config,
                BeanDescription description) {
            return new Parser<Object>(text -> Names.parse((Class) type, text));
        }
    }

    private static final class Printer<T> extends JsonSerializer<T> {
        private final Function<T, String> print;

        Printer(Function<T, String> print) {
            this.print = print;
        }

        @Override
        public void serialize(T value, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeString(print.apply(value));
        }
    }
}
