// Fixed-size and dynamic Eigen expressions, as robotics and graphics code
// writes them.
#include <Eigen/Dense>
using namespace Eigen;
template <int N> using M = Matrix<double, N, N>;

void mul6(const M<6> &a, const M<6> &b, M<6> &c) { c = a * b; }
void mul7(const M<7> &a, const M<7> &b, M<7> &c) { c = a * b; }
void inverse4(const M<4> &a, M<4> &c) { c = a.inverse(); }
void sandwich5(const M<5> &a, const M<5> &b, M<5> &c) {
  c = a * b * a.transpose();
}
void gemm(const MatrixXd &a, const MatrixXd &b, MatrixXd &c) {
  c.noalias() = a * b;
}
void eigenvectors3(const M<3> &a, M<3> &c) {
  SelfAdjointEigenSolver<M<3>> solver;
  solver.computeDirect(a);
  c = solver.eigenvectors();
}
