package org.oko.plugin.openflow;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** Decorates openflowplugin's interfaces, which have dozens of methods of which the plugin cares about two or three. */
final class Decorators {
    private Decorators() {
    }

    /** A view of the target that first shows each call's name and arguments to a hook, which may replace arguments. */
    static <T> T before(Class<T> type, T target, BiConsumer<String, Object[]> hook) {
        return around(type, target, hook, (method, result) -> result);
    }

    /** As {@link #before}, with a second hook that may replace each call's result. */
    static <T> T around(Class<T> type, T target, BiConsumer<String, Object[]> hook,
            BiFunction<String, Object, Object> after) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
            if (method.getName().equals("equals")) {
                return self == args[0];
            }
            hook.accept(method.getName(), args);
            return after.apply(method.getName(), forward(target, method, args));
        }));
    }

    private static Object forward(Object target, Method method, Object[] args) throws Throwable {
        try {
            return method.invoke(target, args);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
