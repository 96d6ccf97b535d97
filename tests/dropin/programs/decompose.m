% Prints a hash of each decomposition, as an unmodified script computes it.
show = @(name, x) printf("%s %s\n", name, hash("sha256", num2hex(x)(:)')(1:16));
rand("twister", 14);
a = rand(200) - 0.5;
show("solve", a \ a');
[q, r] = qr(a);
show("qr", [q, r]);
[u, s, v] = svd(a);
show("svd", [u, s, v]);
[v, w] = eig(a * a');
show("eigh", [v, w]);
