package org.oko.plugin.openflow;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.BiConsumer;

/** Decorates openflowplugin's interfaces, which have dozens of methods of which the plugin cares about two or three. */
final class Decorators {
    private Decorators() {
    }

    /** A view of the target that first shows each call's name and arguments to a hook, which may replace arguments. */
    static <T> T before(Class<T> type, T target, BiConsumer<String, Object[]> hook) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> {
            if (method.getName().equals("equals")) {
                return self == args[0];
            }
            hook.accept(method.getName(), args);
            return forward(target, method, args);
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
