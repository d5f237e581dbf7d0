package org.oko.bpf;

/** A map as a program declares it. A layout is untyped when the object has no type information. */
public record MapDef(String name, MapType type, int keySize, int valueSize, int maxEntries, int hashFunctions,
        Layout key, Layout value) {
    /** The size of a definition in an object: five 32-bit numbers. */
    public static final int BYTES = 20;
    public static final int MAX_KEY_SIZE = 512;
    public static final int MAX_VALUE_SIZE = 32_768;
    public static final int MAX_HASH_FUNCTIONS = 16;
    public static final long MAX_MEMORY = 1L << 30;
    public static final int MAX_PREFIXES = 1 << 22;
    /** A prefix map's key is an address. Its listed value is the prefix's value, then its length. */
    public static final int PREFIX_KEY_SIZE = 16;
    public static final int PREFIX_VALUE_SIZE = 8;

    public MapDef {
        int smallestKey = type == MapType.QUEUE || type.isSketch() ? 0 : 1;
        require(name, "key size", keySize, smallestKey, type == MapType.QUEUE ? 0 : MAX_KEY_SIZE);
        require(name, "value size", valueSize, type == MapType.EXPIRING_HASH ? Long.BYTES : 1,
            type.isSketch() ? MAX_KEY_SIZE : MAX_VALUE_SIZE);
        if (type == MapType.ARRAY) {
            require(name, "key size", keySize, Long.BYTES, Long.BYTES);
        }
        if (type == MapType.PREFIX) {
            require(name, "key size", keySize, PREFIX_KEY_SIZE, PREFIX_KEY_SIZE);
            require(name, "value size", valueSize, PREFIX_VALUE_SIZE, PREFIX_VALUE_SIZE);
            require(name, "number of prefixes", maxEntries, 1, MAX_PREFIXES);
        }
        if (type.isSketch()) {
            require(name, "number of hash functions", hashFunctions, 1, MAX_HASH_FUNCTIONS);
        }
        long entryBytes = switch (type) {
            case BLOOM_FILTER -> Integer.BYTES;
            case COUNT_MIN -> (long) Integer.BYTES * hashFunctions;
            default -> keySize + valueSize + 16L;
        };
        require(name, "number of entries", maxEntries, 1, MAX_MEMORY / entryBytes);
        key = key.size() == keySize ? key : Layout.raw(keySize);
        value = value.size() == valueSize ? value : Layout.raw(valueSize);
    }

    public MapDef(String name, MapType type, int keySize, int valueSize, int maxEntries, int hashFunctions) {
        this(name, type, keySize, valueSize, maxEntries, hashFunctions, Layout.raw(0), Layout.raw(0));
    }

    public static MapDef ofPrefixes(String name, int capacity) {
        return new MapDef(name, MapType.PREFIX, PREFIX_KEY_SIZE, PREFIX_VALUE_SIZE, capacity, 0);
    }

    /** Whether a map made for one definition can stand in for the other. */
    public boolean sameShape(MapDef other) {
        return type == other.type && keySize == other.keySize && valueSize == other.valueSize
            && maxEntries == other.maxEntries && (!type.isSketch() || hashFunctions == other.hashFunctions);
    }

    /** The bytes that a lookup reads: a sketch is asked about an item, which has the size of a value. */
    public int lookupSize() {
        return type.isSketch() ? valueSize : keySize;
    }

    /** The bytes behind the pointer that a lookup returns: a sketch or prefix map answers with a 32-bit number. */
    public int resultSize() {
        return type == MapType.PREFIX ? Integer.BYTES : listedSize();
    }

    /** The bytes of a value in the control plane's lookups and dumps. */
    public int listedSize() {
        return type.isSketch() ? Math.max(valueSize, Integer.BYTES) : valueSize;
    }

    /** Returns a key or value, or throws if it does not have the size. */
    public byte[] requireSize(String what, byte[] bytes, int size) {
        if (bytes.length != size) {
            throw new BpfException("a " + what + " of map '" + name + "' has " + size + " bytes, not " + bytes.length);
        }
        return bytes;
    }

    private static void require(String map, String what, int actual, long min, long max) {
        if (actual < min || actual > max) {
            throw new BpfException("map '" + map + "': the " + what + " is " + Integer.toUnsignedString(actual)
                + " but must be " + (min == max ? Long.toString(min) : "from " + min + " to " + max));
        }
    }
}
